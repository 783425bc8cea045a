from engine.console.asking import Way

WAYS: list[Way] = []
