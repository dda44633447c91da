"""Teaching in the app. Only the panel uses Qt."""
