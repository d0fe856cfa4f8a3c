"""A job's details from their files, and the three files that are handed in."""

import io
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hairline.cli.main import main
from hairline.core.errors import HairlineError
from hairline.core.typed import parse_amount, parse_widths_mm
from hairline.grading.schemes import SCHEMES
from hairline.job.details import JobDetails
from hairline.job.job_file import read_job_file
from hairline.job.photo_table import read_photo_table
from hairline.library.archive import export_archive, import_archive
from hairline.library.library import Library
from hairline.library.places import job_details_of
from hairline.measurement.scale import GivenScale
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.labels import Labels
from hairline.presentation.drawing.view import View
from hairline.survey.ledger import Ledger
from hairline.survey.settings import job_details_of as job_details_of_survey
from hairline.ui.job.form import JobForm, Scope
from tests.browser import App, served
from tests.visits import LOWER, UPPER, keep, part, visit
from tests.walls import pages_of, save

CLIENT, CAPTION = "张伟 김민준 さくら <b>&", "=1+1 {nb} </w:t>"
JOB = f"""
title = "Mill bridge"
client = "{CLIENT}"
job_number = 14
firm = "Example Consulting"
logo = "logo.png"
conclusions = "Thermal.\\u0007\\nNot structural."
currency = "EUR"
[[repairs]]
over_mm = "0,5"
repair = "@Inject"
rate_per_m = "1.250,00"
[[elements]]
name = "pier *"
runs = "vertical"
[[notes]]
photo = "wide"
crack = 1
note = "Damp below"
"""
TABLE = f"Photo;mm per px;Caption;Element\nwide.jpg;2,5e-1;{CAPTION};Pier *\nfine;;;Pier 2\n"
TITLES = ["wide.jpg", "north/é 1.jpg", "south/é 1.jpg"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLET_APP_STORAGE_DATA", str(tmp_path))


def survey(*options):
    save(Path("photos/wide.jpg"), visit([part(UPPER, 0, 1, 2)]).photo.pixels, quality=95)
    save(Path("photos/fine.jpg"), visit([LOWER]).photo.pixels, quality=95)
    return main(["inspect", "photos", "--out", "out", "--each-photo", "--mm-per-px", "0.05", *options])


def hand_in(*options):
    save(Path("logo.png"), np.full((40, 120, 4), 200, np.uint8))
    Path("job.toml").write_text(JOB, "utf-8-sig")
    Path("photos.csv").write_text(TABLE, "utf-8-sig")
    files = "--job", "job.toml", "--photos", "photos.csv", "--report", "--docx", "--xlsx"
    assert survey("--bands-mm", "0,2", "0.5", *files, *options) == 0


def words_of(file):
    return " ".join(each.text or "" for each in docx.Document(file).element.body.iter("{*}t"))


def rows_of(file, sheet, **options):
    return [list(row) for row in openpyxl.load_workbook(file, **options)[sheet].iter_rows(values_only=True)]


def test_three_files_tell_one_job_and_its_text_stays_text():
    hand_in()
    wide = json.loads(Path("out/wide.json").read_text())
    assert (wide["scale"]["mm_per_px"], [each["to_mm"] for each in wide["bands"]]) == (0.25, [0.2, 0.5, None])
    metres = round(wide["bands"][2]["length_mm"] / 1000, 2)
    pdf, word = " ".join(pages_of("out/report.pdf")), words_of("out/report.docx")
    for words in (
        CLIENT,
        CAPTION,
        "Not structural.",
        "Crack 1: Damp below",
        "Transverse",
        "@Inject",
        f"{metres * 1250:,.2f}",
    ):
        assert words in pdf and words in word
    headings = [each.text for each in docx.Document("out/report.docx").paragraphs if each.style.name == "Heading 1"]
    assert headings[:3] == ["Summary", "Conclusions", "Quantities"]
    bill = rows_of("out/quantities.xlsx", "Quantities", data_only=True)
    assert ["Cracks over 0.50 mm", "Over the limit", metres, "m", "@Inject", 1250, pytest.approx(metres * 1250)] in bill
    book = openpyxl.load_workbook("out/quantities.xlsx")
    assert [cell.data_type for row in book["Places"].iter_rows() for cell in row if cell.value == CAPTION] == ["s"]


def test_the_contents_give_each_sections_page():
    hand_in()
    pages = pages_of("out/report.pdf")
    number = next(number for number, page in enumerate(pages, start=1) if "Cracks were found with" in page)
    contents = next(page for page in pages if "Contents" in page)
    assert f" {number} " in contents.partition("Contents")[2] and f"Page {number} of {len(pages)}" in pages[number - 1]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_computes_the_figures_that_were_written(tmp_path):
    hand_in()
    # Saved like this, it has its formulas and none of their values.
    openpyxl.load_workbook("out/quantities.xlsx").save("bare.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "computed", "bare.xlsx"], check=True
    )
    for sheet in ("Quantities", "Elements", "Places"):
        written, computed = (
            [cell for row in rows_of(file, sheet, data_only=True) for cell in row if isinstance(cell, int | float)]
            for file in ("out/quantities.xlsx", "computed/bare.xlsx")
        )
        assert computed == pytest.approx(written)


def test_a_later_run_keeps_the_job_and_a_renamed_photo_its_caption(capsys):
    hand_in()
    Path("photos/wide.jpg").rename("photos/renamed.jpg")
    assert main(["inspect", "photos", "--out", "out", "--each-photo", "--report"]) == 0
    assert "given for other bands" in capsys.readouterr().err
    assert all(
        words in " ".join(pages_of("out/report.pdf")) for words in ("Mill bridge", CLIENT, CAPTION, "Damp below")
    )


def test_an_empty_cell_erases_no_caption():
    hand_in()
    Path("photos.csv").write_text("Photo;Caption;Location\nwide;;North\n")
    assert survey("--photos", "photos.csv", "--docx") == 0
    assert CAPTION in words_of("out/report.docx") and "Location: North" in words_of("out/report.docx")


def test_in_inches_no_file_has_a_millimetre_and_the_engineer_overrules_the_states():
    Path("job.toml").write_text('[[elements]]\ntotal = 40\nstates = [30, 4, 2, 1]\nreason = "Sounded hollow."')
    assert (
        survey(
            "--scheme",
            "aashto",
            "--units",
            "in",
            "--mm-per-px",
            "0.14",
            "--job",
            "job.toml",
            "--report",
            "--docx",
            "--xlsx",
        )
        == 0
    )
    pdf, book = " ".join(pages_of("out/report.pdf")), openpyxl.load_workbook("out/quantities.xlsx", data_only=True)
    cells = " ".join(str(cell) for sheet in book for row in sheet.iter_rows(values_only=True) for cell in row)
    for text in (pdf, words_of("out/report.docx"), cells):
        assert " mm" not in text and "(m" not in text and "Sounded hollow." in text
    assert "ft² 40 30 4 2 1 3" in pdf and "inspected, 3 ft² as the engineer rates it" in " ".join(pdf.split())
    assert "as measured ft² 40 0.1 1 0 0 38.9" in pdf


def test_a_survey_gives_its_structure_the_client_and_the_rates_but_not_its_conclusions():
    hand_in()
    assert main(["map", "photos/wide.jpg", "--out", "out", "--surface", "Mill/Face"]) == 0
    with Library().reading() as store:
        job = job_details_of(store, 1)
    assert (job.client, job.currency, len(job.repairs), job.conclusions) == (CLIENT, "EUR", 1, "")


def test_what_is_kept_of_a_form_with_faults_opens_again():
    scope = Scope(SCHEMES["aashto"], [], ["Deck"])
    form = JobForm(None, None, JobDetails(), scope, "mm")
    form._texts["site"].value, form._elements[0]._measure.value = "x" * 301, "ft"
    kept = JobDetails(**form.readable_changes())
    assert (len(kept.site), JobForm(None, None, kept, scope, "mm").is_changed, kept.elements) == (301, True, {})


def test_a_label_has_the_letters_of_any_alphabet():
    def written(words):
        picture = np.zeros((30, 200, 3), np.uint8)
        marks.text(picture, View((200, 30), (0, 0), 1), np.array([5, 20]), words)
        return picture.tobytes()

    # Letters that a font lacks all look the same.
    assert len(set(map(written, ("落書", "書落", "김민", "민김", "Ωμ", "μΩ")))) == 6


def test_a_structure_keeps_its_job_and_an_export_carries_it(tmp_path):
    keep(Library(), visit([UPPER], mm_per_px=0.2), 2020)
    Path("job.toml").write_text(f'client = "{CLIENT}"\n[[repairs]]\nover_mm = 0.3\nrate_per_ft = 10', "utf-8")
    assert main(["library", "report", "Mill bridge", "--out", "a.xlsx", "--job", "job.toml"]) == 0
    assert main(["library", "report", "Mill bridge", "--out", "a.docx"]) == 0
    assert CLIENT in words_of("a.docx") and "32.81" in words_of("a.docx")
    export_archive(Library(), tmp_path / "all.hairline")
    import_archive(other := Library(tmp_path / "other"), tmp_path / "all.hairline")
    with other.reading() as store:
        assert job_details_of(store, 1).client == CLIENT


@pytest.mark.parametrize(
    "content",
    [
        b'photo,mm_per_px,caption\nwide.jpg,0.25,"a, b"\n',
        "Mill bridge;;\r\n\r\nFile name ;Scale (mm/px);CAPTION\r\nWIDE ;0,25 mm;a, b\r\n;;\r\n".encode("utf-8-sig"),
        "Photo\tmm per px\tCaption\rC:\\Job\\wide.JPG\t.25\ta, b".encode("utf-16"),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(content):
    Path("t").write_bytes(content)
    table = read_photo_table(Path("t"), TITLES)
    assert (table.scales, table.words) == ({"wide.jpg": GivenScale(0.25)}, {"wide.jpg": {"caption": "a, b"}})


def test_a_workbook_is_a_table_too():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Photo", "Distance (m)", "Location"], ["north/e\u0301 1", 1.125, 12.5]):
        book.active.append(row)
    book.save(file)
    Path("t").write_bytes(file.getvalue())
    table = read_photo_table(Path("t"), TITLES)
    assert (table.scales, table.words) == ({TITLES[1]: GivenScale(None, 1.125)}, {TITLES[1]: {"location": "12.5"}})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"photo,mm_per_px\nwide.jpg,0,25", "line 2: it has more cells"),
        (b"photo,caption\nwid.jpg,a", "no photo is called 'wid.jpg'"),
        ("photo,caption\né 1,a".encode(), "may be north"),
        ("photo,caption\nwide,é".encode("cp1252"), "line 2 is not in UTF-8"),
        (b"photo,caption\nwide,a\nwide.jpg,b", "another row"),
        (b"photo,mm_per_px,distance_m\nwide,1,1", "not both"),
        (b'photo,caption\nwide,"6 crack\nnorth/x,b', "line 2: a cell begins with a quote"),
        (b"a,b\n1,2", "no row has the heading"),
    ],
)
def test_a_table_that_can_be_misread_is_refused_with_the_cause(content, cause):
    Path("t").write_bytes(content)
    with pytest.raises(HairlineError, match=cause):
        read_photo_table(Path("t"), TITLES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("clint = 'a'", "'clint' is none of the keys"),
        ("client = Mill", "not TOML"),
        ("job_number = 2027.10", "in quotes"),
        ("[[repairs]]\nover_mm = 0.2", "no band starts at 0.2"),
        ("[[repairs]]\nover_mm = 0\nrate_per_m2 = 1", "rate_per_m2"),
        ("[[repairs]]\nkind = 'rust'\nrate_per_m2 = '1,250'", "two ways"),
        ("[[elements]]\nmeasure = 'ft'", "which way it runs"),
        ("[[elements]]\ntotal = 1\nstates = [1, 1, 0, 0]", "over its total"),
        ("logo = 'job.toml'", "logo: not a photo"),
    ],
)
def test_a_job_file_with_a_mistake_is_refused_with_the_cause(text, cause):
    Path("job.toml").write_text(text)
    with pytest.raises(HairlineError, match=cause):
        read_job_file(Path("job.toml"), [0.3])


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["{}", "€ {}", "{} $"]))
def test_an_amount_is_read_with_any_marks(cents, marks_used, form):
    typed = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks_used))
    assert parse_amount("", form.format(typed)) == pytest.approx(cents / 100)


@pytest.mark.parametrize("typed", ["0.25; 1", "0,25;1", "0.25,1", "0,25, 1", "0,25 1", "0.25 mm 1 mm", "1/4 1"])
def test_bands_are_read_as_they_are_typed(typed):
    assert parse_widths_mm(typed, "mm") == [0.25, 1]


def test_labels_lie_on_no_other_and_threads_do_not_garble_them(monkeypatch):
    def written(density):
        picture = np.zeros((90, 400, 3), np.uint8)
        marks.label(picture, View((400, 90), (0, 0), 1, density), np.zeros(2), "Widest 0.42 mm")
        return picture.tobytes()

    densities = np.linspace(1, 3, 200).tolist()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(written, densities)) == list(map(written, densities))
    view, picture = View.whole(400, 300), np.full((300, 400, 3), 240, np.uint8)
    monkeypatch.setattr(marks, "text", lambda *_: None)
    labels = Labels(picture, view, [np.zeros((2, 2))])
    for number in range(30):
        labels.along([np.array([(200.0 + number, 150.0)])], str(number))
    # A plate on a plate would be darker still.
    assert np.unique(picture).tolist() == [60, 240]


def test_a_label_keeps_off_the_crack_that_runs_beside_its_own(monkeypatch):
    view, picture, corners = View.whole(400, 300), np.zeros((300, 400, 3), np.uint8), {}
    monkeypatch.setattr(marks, "label", lambda _, __, corner, words: corners.update({words: corner}))
    lines = {name: np.linspace((100, y), (300, y), 100) for name, y in (("upper", 140), ("lower", 152))}
    labels = Labels(picture, view, [np.zeros((2, 2))], list(lines.values()))
    for name, line in lines.items():
        labels.along([line], name)
    assert corners["upper"][1] < 140 < 152 < corners["lower"][1]


def test_an_engineer_types_the_job_once_and_saves_a_word_file(browser, tmp_path):
    Path("job.toml").write_text('title = "Mill bridge"')
    survey("--job", "job.toml")
    with served(tmp_path, "app", "--web", "--survey", "out") as url:
        app = App(browser, url, 1100, 1400, first_words="wide.jpg")
        app.click("Choose all")
        app.click("More for the chosen")
        app.click("Caption, location and element")
        app.type("Element", "Deck")
        app.click("Save")
        app.click("More actions")
        app.click("Job details")
        app.click("Your firm")
        app.type("Firm", "Acme")
        app.click("Your conclusions")
        app.type("Conclusions", "Sound.")
        app.click("Your conclusions")
        app.click("Your firm")
        app.click("The job")
        app.type("Site", "Quay\n")
        app.page.wait_for_timeout(500)
        app.page.keyboard.type("Rain", delay=40)
        app.click("The job")
        app.click("Repairs and rates")
        for index, typed in enumerate(("1,250", "40")):
            (rate := app.page.get_by_role("textbox", name="Rate per").nth(index)).click()
            app.page.wait_for_timeout(500)
            rate.press_sequentially(typed, delay=40)
        app.back()
        app.click("Keep it")
        app.click("Report")
        app.click("PDF")
        app.click("Word")
        words = words_of(app.download("Save the report").path())
        app.page.close()
    assert all(each in words for each in ("Acme", "Sound.", "Element: Deck", "Weather Rain", "40.00"))
    assert job_details_of_survey(Ledger(Path("out"))).title == "Mill bridge"
    assert json.loads(Path("settings.json").read_text())["firm"] == "Acme"
