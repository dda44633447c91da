"""Data sets, networks, recipes and evaluation. The only place for torch."""

# By name, so that torch is imported only to train.
RECIPES = {
    "default": "actspot.training.clip_recipe:train_default",
    "edmm-cnn": "actspot.training.papers.cnn:train_edmm_cnn",
    "dmm-cnn": "actspot.training.papers.cnn:train_dmm_cnn",
    "joint-dynamics": "actspot.training.papers.joint_dynamics:train_joint_dynamics",
}
