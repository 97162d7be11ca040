"""What all the tests share."""

import os
import shutil
import subprocess
import sys
import tempfile
import textwrap

import pytest
from hypothesis import HealthCheck, configuration, settings
from kin import _kin
from kin.frontend.definitions import registry
from kin.mlir import contexts, hardware, providers

# The same examples on each run, and no files left in the checkout.
settings.register_profile(
    "kin",
    database=None,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("kin")


def pytest_configure(config):
    scratch = tempfile.mkdtemp(prefix="kin-tests-")
    config.add_cleanup(lambda: shutil.rmtree(scratch))
    configuration.set_hypothesis_home_dir(scratch)
    os.environ.setdefault("KIN_CACHE_DIR", scratch)


@pytest.fixture(autouse=True)
def forget_overloads():
    """An overload that a test declares ends with that test, or when it calls this."""
    before = dict(registry._overloads)

    def restore():
        if registry._overloads != before:
            registry._overloads.clear()
            registry._overloads.update(before)
            registry.version += 1
            _kin.invalidate_dispatchers()

    yield restore
    restore()


@pytest.fixture(autouse=True)
def forget_providers():
    """A provider that a test installs ends with that test, as its targets then do."""
    steps, installed = list(contexts._steps), set(providers._installed)
    targets = dict(hardware.targets)
    yield
    if providers._installed != installed:
        contexts._steps, providers._installed = steps, installed
        hardware.targets = targets
        hardware._nodes.clear()
        # A context cannot drop a provider.
        contexts._idle.clear()


@pytest.fixture
def run_script(tmp_path):
    """Runs a script in a new process, with a cache in `tmp_path`; gives its output."""

    def run(text, *arguments, **environment):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(text))
        done = subprocess.run(
            [sys.executable, "-B", script, *arguments],
            cwd=tmp_path,
            env=os.environ | {"KIN_CACHE_DIR": str(tmp_path / "cache")} | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    return run
