"""The whole job for a page: uploads, a preview, a queue and the work. It knows nothing of HTTP."""
