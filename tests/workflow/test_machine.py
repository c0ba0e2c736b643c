from latentext.runtime.cores import usable_cores


def test_a_containers_quota_limits_the_cores(tmp_path):
    quota = tmp_path / "cpu.max"
    visible = usable_cores(quota)
    for text, expected in [("50000 100000\n", 1), ("max 100000\n", visible), ("99900000 100000\n", visible)]:
        quota.write_text(text)
        assert usable_cores(quota) == expected
