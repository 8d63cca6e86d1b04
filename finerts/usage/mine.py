"""`usage mine`: from clients' jars to the patterns that are kept."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop
from finerts.facts.usage import Usage
from finerts.usage.api import Api
from finerts.usage.mining.miners import Miner
from finerts.usage.mining.patterns import mine
from finerts.usage.mining.reading import readings
from finerts.usage.stages import stages


def mined(
    library: Version,
    jars: Mapping[str, list[str]],
    miner: Miner,
    support: int,
    longest: int,
    workshop: Workshop,
) -> tuple[Usage, Api, Counter[str]]:
    """With how many patterns were dropped for each reason."""
    graphs, references = {}, defaultdict[tuple[str, str, str], dict[str, str]](dict)
    for name, reading in readings(jars, workshop.packages_in(library.jars), workshop.jdk):
        graphs[name] = reading.graphs
        for reference, place in reading.references.items():
            references[reference][name] = place
    api = Api(workshop.program(library.jars, library.dependencies))
    usage, dropped = Usage(library.name, sorted(jars), [], dict(references)), Counter[str]()
    for pattern in mine(graphs, miner, support, longest):
        if reason := stages().finerts_usage_filter(pattern=pattern, api=api):
            dropped[reason] += 1
        else:
            usage.patterns.append(pattern)
    return usage, api, dropped
