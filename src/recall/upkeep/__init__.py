"""Care of all stores at once: backups, repair, diagnosis and erasing."""
