"""Views across the stores, for the browser and the tray."""
