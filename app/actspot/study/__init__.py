"""Studies: folders of recordings, with their reviewed events. The app, the command line and Python share this."""
