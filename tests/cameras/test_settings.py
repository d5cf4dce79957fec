import pytest

from appliance.config.file import load_without_model
from appliance.core.errors import ApplianceError
from tests.support.command import write_config


def refusal(folder, tables):
    with pytest.raises(ApplianceError) as refused:
        load_without_model(write_config(folder, tables))
    return str(refused.value)


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ("kinect2", 'source = "mqtt"'),
        ("Kinect v2", 'source = "mqtt"'),
        ("orbbec", 'source = "video"'),
        ("rtsp", 'source = "video" and url ='),
        ("rtsp://me:secret@camera.example/a", 'source = "video" and url ='),
        ("webcam", 'source = "video"'),
        ("RealSense", '"realsense"'),
    ],
)
def test_an_unsupported_source_is_told_what_to_do_instead(tmp_path, source, remedy):
    said = refusal(tmp_path, f'[cameras.front]\nsource = "{source}"')
    assert "cameras.front" in said
    assert remedy in said
    assert "secret" not in said


def test_several_realsenses_need_a_serial_each(tmp_path):
    tables = '[cameras.a]\nsource = "realsense"\nserial = 12\n[cameras.b]\nsource = "realsense"\n'
    assert "cameras.b.serial: there are several RealSenses" in refusal(tmp_path, tables)
    assert '"a" is the same RealSense' in refusal(tmp_path, tables + 'serial = "12"')
    assert load_without_model(write_config(tmp_path, tables + "serial = 13")).cameras["b"].serial
