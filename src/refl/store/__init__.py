"""The store on disk: git, inbox, receipts, journal and verification."""
