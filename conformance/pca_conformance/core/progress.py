"""What the work is doing now. The command shows it once the work has taken some time."""

activity = "Starting"


def say(text: str) -> None:
    global activity
    activity = text
