"""Looking after the stores."""
