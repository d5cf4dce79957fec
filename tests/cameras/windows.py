"""Windows Python under Wine, with a stand-in Kinect10.dll. Run by scripts/check-windows."""

import os
import subprocess
from pathlib import Path

from tests.support.command import run_daemon
from tests.support.mosquitto import Mosquitto
from tests.support.waiting import wait_for

WINDOWS = Path(os.environ["WINDOWS"])
PYTHON = ["wine", WINDOWS / "python" / "python.exe"]
ENVIRONMENT = os.environ | {"PYTHONPATH": f"Z:{WINDOWS / 'packages'};Z:{Path.cwd()}"}
# Wine cannot hand Python just any file as a standard stream.
STREAMS = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def test_the_sdk_layer_and_the_workers():
    tests = ["tests/cameras/test_kinect_sdk.py", "tests/cameras/test_worker.py"]
    options = ["-q", "--noconftest", "-p", "no:cacheprovider"]
    run = subprocess.run([*PYTHON, "-m", "pytest", *options, *tests], env=ENVIRONMENT, **STREAMS)
    print(run.stdout.decode())
    assert run.returncode == 0


def test_a_bridged_kinect_reaches_the_daemon_and_returns_after_unplugging(tmp_path):
    with Mosquitto(tmp_path) as broker:
        heard, config = broker.listen(), tmp_path / "bridge.toml"
        config.write_text(f'name = "office"\n{broker.table}[cameras.front]\nsource = "kinect"')
        command = [*PYTHON, "-m", "appliance", "bridge", "--config", f"Z:{config}"]
        unplugging = ENVIRONMENT | {"KINECT_UNPLUG_AT": "40"}

        def frames():
            return heard.objects("appliance/office/camera/front/frame")

        def came_back():
            assert bridge.poll() is None
            return len(frames()) > 40  # more than one worker can have sent

        with run_daemon(tmp_path, broker.table + '[cameras.front]\nsource = "mqtt"'):
            bridge = subprocess.Popen(command, env=unplugging, text=True, **STREAMS)
            try:
                wait_for(came_back, seconds=150)
                wait_for(
                    lambda: any(it["people"] for it in heard.objects("appliance/office/presence"))
                )
            finally:
                bridge.kill()
                print(output := bridge.communicate()[0])
        assert [body["id"] for body in frames()[0]["bodies"]] == [1, 2]
        assert "the Kinect is not connected" in output
