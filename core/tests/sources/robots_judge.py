"""Answers with Protego whether crawlers may fetch targets.

The input is JSON: the files, the targets, and for each crawler the groups that it looks for, in order.
The output has a line for each file and crawler, with a 1 for each target that it may fetch and a 0 for the others.
"""

import json
import sys

from protego import Protego

question = json.load(sys.stdin)
for text in question["files"]:
    robots = Protego.parse(text)
    for groups in question["crawlers"]:
        # Protego knows no fallbacks, and takes `Googlebot` for every name that starts so. So the group is chosen here.
        group = next((name for name in groups if name.lower() in robots._user_agents), None)
        allowed = [group is None or robots.can_fetch("https://example.com" + target, group) for target in question["targets"]]
        print("".join("01"[answer] for answer in allowed))
