"""Pictures for people: previews, trails, and pages to print."""
