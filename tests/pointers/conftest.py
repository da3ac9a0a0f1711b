import pytest

pytest.register_assert_rewrite("command", "spirv")


@pytest.fixture(autouse=True)
def work_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
