"""Teaching in the app. The presenter, the take sequence, the figures and the match queue are free of Qt."""
