"""The default extractor: free, offline, and precise before complete. It reads English."""
