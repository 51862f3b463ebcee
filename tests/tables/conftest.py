import pytest
from matplotlib.figure import Figure


@pytest.fixture
def blank_pictures(monkeypatch):
    """A report's figures are made but not rendered, which takes most of the time of a `save`."""
    blank = '<svg viewBox="0 0 1 1"></svg>'
    monkeypatch.setattr(Figure, "savefig", lambda figure, file, **options: file.write(blank))
