"""Each thing a user can do, declared once. Every front end derives from these functions."""
