"""The jars that the wheel's build compiles into the package."""

import os

_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "jars")
AGENT_JAR = os.path.join(_FOLDER, "finerts-agent.jar")
MAVEN_JAR = os.path.join(_FOLDER, "finerts-maven.jar")
