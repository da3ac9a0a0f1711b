import pytest

pytest.register_assert_rewrite("command", "sweeper", "cluster")


@pytest.fixture
def sweeper(tmp_path, monkeypatch):
    """Works in a folder whose name would trip a shell, Ninja, or Slurm's file name patterns."""
    from sweeper import Sweeper

    folder = tmp_path / 'Zoë\'s "$HOME" 100%j a:b|c\\d #'
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Sweeper(tmp_path)
