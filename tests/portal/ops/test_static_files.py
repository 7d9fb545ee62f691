import re

from portal.ops.serving.assets import collect_static


def test_the_api_page_works_with_only_the_collected_files(client, db, settings, tmp_path):
    hashed = {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"}
    settings.STORAGES = settings.STORAGES | {"staticfiles": hashed}
    settings.STATIC_ROOT = tmp_path
    collect_static()
    names = re.findall(r'"/static/([^"]+)"', client.get("/api/docs/").text)
    assert [(tmp_path / name).is_file() for name in names] == [True] * 4
    assert [*tmp_path.rglob("redoc*"), *tmp_path.rglob("*.js.map")] == []
