"""Small projects to report on, and ways to read what was written."""

from html.parser import HTMLParser

from evidence.studies import GATE, PAPER, Study, measurements, protocol

from unitmech.evidence.freezing import freeze
from unitmech.evidence.gates import Judged, judge
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.measurements import Answer, LearnerExample
from unitmech.report.blocks import Table, plain
from unitmech.report.html import render
from unitmech.report.pages import experiment_page
from unitmech.report.summary import read_papers

SCRIPT = "<script>alert(1)</script>"
CLAIM = f"{SCRIPT} 50%_因果"
STATEMENT = r"</td><b>100% & $x^2$ \input{secret} #1 ~ {} 因果 é"
OURS, THEIRS, WORLD, COLUMN = "_我们 <b>$1$", "[50%] & *", "世界<i>", f"{SCRIPT}%_列"


def confirmed(study, effect=0.2):
    study.run("development", effect=0.1)
    study.commit()
    freeze(study.project, "p", "e")
    study.commit()
    study.run(effect=effect)
    return study


def awkward(root):
    """A development run in which every name that a user chooses is one that needs escaping."""
    gate = GATE | {"claim": CLAIM, "candidate": OURS, "baseline": THEIRS, "world": WORLD}
    raw = protocol(
        title=f"{SCRIPT} 标题?",
        worlds={WORLD: {"use": "bilinear", "about": STATEMENT}, "flat": {"use": "bilinear"}},
        learners={OURS: {"use": "unit"}, THEIRS: {"use": "direct"}},
        gates=[gate],
    )
    study = Study.create(root, raw)
    paper = PAPER | {"title": CLAIM, "claims": [{"id": CLAIM, "statement": STATEMENT}]}
    study.write("config/papers/p/paper.yaml", paper)
    found = measurements(study.design("development"), lambda cell: cell.seed + len(cell.model))
    cells = [c.model_copy(update={"metrics": c.metrics | {COLUMN: 0.5}}) for c in found.cells]
    curve = Answer(location=[0, 1, 2], low=[-1, 0, 1], high=[1, 2, 3])
    answer = LearnerExample(factual=Answer(location=[1]), grid=curve)
    drawn = {"grid": [[-1], [0], [1]], "oracle": curve, "learners": {OURS: answer, THEIRS: answer}}
    record(study, found, cells=cells, example=found.example.model_copy(update=drawn))
    return study


def record(study, found, **changes):
    found = found.model_copy(update=changes)
    record_run(study.project, Judged(measurements=found, gates=judge(found)))


def evidence_of(study):
    return read_papers(study.project)[0]


def page_of(study):
    return experiment_page(evidence_of(study), "e")


def rows_of(page, name):
    (table,) = (b for b in page.blocks() if isinstance(b, Table) and b.name == name)
    return [[plain(entry) for entry in row] for row in table.rows]


def words_of(page):
    """The page's text, with its charts left undrawn."""
    return Parsed(render(page, dict.fromkeys((chart.name for chart in page.charts()), ""))).text


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.ids = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.ids += [value for name, value in attrs if name == "id"]

    def handle_data(self, data):
        self.text += data if self.lasttag != "style" else ""
