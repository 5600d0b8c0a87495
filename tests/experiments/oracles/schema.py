"""Arguments: the schema, a folder of experiments, and pages with TOML examples."""

import json
import re
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

MISTAKES = [
    "repetitons = 2",
    "t = []",
    'reseed = "always"',
    '[[sampler]]\nname = "yasa"\npases = 2',
    '[[sampler]]\nname = "yasa"\npasses = [1, "two"]',
    '[[sampler]]\ncommand = ["tool"]\nformat = "word"',
    '[[history]]\npaht = "h"',
]

schema = json.loads(Path(sys.argv[1]).read_text())
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)
texts = [path.read_text() for path in Path(sys.argv[2]).glob("*.toml")]
for page in sys.argv[3:]:
    texts += re.findall(r"```toml\n(.*?)```", Path(page).read_text(), re.DOTALL)
assert len(texts) > 4
for text in texts:
    validator.validate(tomllib.loads(text))
for text in MISTAKES:
    assert not validator.is_valid(tomllib.loads(text)), text
