"""What joins the stores: search, bounded recall, and the links between chats and memories."""
