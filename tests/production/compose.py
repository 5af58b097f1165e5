"""docker-compose.yml, for tests that run what it says without a Docker engine."""

import yaml

from tests.support.service import ROOT

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
