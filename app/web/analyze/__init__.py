"""The page that does the whole job: uploads, a preview, a queue and the work."""
