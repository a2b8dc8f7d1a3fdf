from app_fixtures import applications, folder, history, loans, ready

__all__ = ["applications", "folder", "history", "loans", "ready"]
