"""`cache=True` follows everything that shapes the code."""

SCRIPT = """
    import sys
    import kin
    import helper

    OFFSET = int(sys.argv[1])

    def make(scale):
        @kin.jit(cache=True)
        def f(x):
            return helper.g(x) * scale + OFFSET
        return f

    f = make(int(sys.argv[2]))
    result = f(1)
    (phases,) = f.timings.values()
    print(result, any("Generate" in phase for phase in phases))
"""


def test_callees_globals_and_closures(run_script, tmp_path):
    def write_helper(result):
        text = f"import kin\n@kin.jit\ndef g(x):\n    return x * {result}\n"
        (tmp_path / "helper.py").write_text(text)

    write_helper(1)
    assert run_script(SCRIPT, "0", "10") == "10 True"
    assert run_script(SCRIPT, "0", "10") == "10 False"
    assert run_script(SCRIPT, "5", "10") == "15 True"
    assert run_script(SCRIPT, "0", "20") == "20 True"
    write_helper(2)
    assert run_script(SCRIPT, "0", "10") == "20 True"


def test_nothing_is_written_unless_asked(run_script, tmp_path):
    assert run_script("import kin\nprint(kin.jit(lambda: 1)())") == "1"
    assert not (tmp_path / "cache").exists()


def test_cached_code_raises_the_users_exception(run_script):
    script = """
        import kin

        class Stop(Exception):
            pass

        @kin.jit(cache=True)
        def f(x):
            raise Stop("at", x)

        try:
            f(3)
        except Stop as stop:
            print(*stop.args)
    """
    assert run_script(script) == run_script(script) == "at 3"
