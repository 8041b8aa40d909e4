"""What every layer stands on: home, settings, errors, projects, time, redaction and SQLite."""
