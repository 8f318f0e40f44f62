"""Views of a report, and its comparison with a baseline. Import only the one that is needed."""
