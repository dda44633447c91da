"""Data sets, networks, recipes and evaluation. The only place for torch."""

BUILT_IN_RECIPE = "built-in"  # the shipped model's, which takes all the data sets together
# Those that take one set. By name, so that torch is imported only to train.
RECIPES = {
    "detector": "actspot.training.detector_recipe:train_detector",
    "clip-classifier": "actspot.training.clip_classifier:train_clip_classifier",
    "edmm-cnn": "actspot.training.papers.cnn:train_edmm_cnn",
    "dmm-cnn": "actspot.training.papers.cnn:train_dmm_cnn",
    "joint-dynamics": "actspot.training.papers.joint_dynamics:train_joint_dynamics",
    "joint-dynamics-centred": "actspot.training.papers.joint_dynamics:train_centred",
}
