"""What the wheel's build puts into the package."""

import os

_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "jars")
AGENT_JAR = os.path.join(_FOLDER, "finerts-agent.jar")
MAVEN_JAR = os.path.join(_FOLDER, "finerts-maven.jar")
GRADLE_SCRIPT = os.path.join(_FOLDER, "finerts.gradle")
INSTALLED = ".finerts"
"""The folder of a project to which `finerts init` copies one of the last two."""
