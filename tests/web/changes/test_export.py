import io
import zipfile

import yaml

from apps.engine.verify import verify
from apps.workbench.actions import exports


def test_an_export_carries_the_contract_as_a_draft_until_it_has_an_owner(people, tmp_path):
    ana, _, dee = people

    def exported():
        _, archive = exports.download("shop", as_draft=False, include=["contract"], actor=ana.person)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path / "maps")
        assert verify(tmp_path / "maps").problems == []
        return (tmp_path / "maps/mappings/shop/contract.odcs.yaml").read_text()

    assert yaml.safe_load(text := exported())["status"] == "draft"
    assert "Sale ID" in text
    assert "real.person" not in text
    ana.edit_contract(owner=dee.name)
    assert yaml.safe_load(exported())["status"] == "active"
