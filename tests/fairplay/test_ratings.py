import gzip
import io

import openpyxl
import pytest

from fairplay.intake.ratings import read_ratings
from games.errors import UserError
from tests.games.formats.test_reader import zipped


@pytest.mark.parametrize(
    "text",
    [
        'name,rating\n"Hübner, Robert",2595\nPlayer 2,950\n',
        "\ufeffSpring Open 2025\r\n\r\nName;Elo;\r\nHübner, Robert;2595;\r\n;;\r\nPlayer 2;950;",
        "Hübner, Robert\t2595.0\rPlayer 2\t950\r",
        '"Hübner, Robert", "2595"\n"Player 2", "950"',
        "Name,Rating\nHübner, Robert,2595\nPlayer 2,950",
        "Starting rank\nNo.;Rtg;FED;Name\n1;2595;GER;Hübner, Robert\n2;0;ENG;New\n3;950;ENG;Player 2\n4;;ENG;Newer",
        'Player,FIDE rating,Born\n"Hübner, Robert",2595,1948\nPlayer 2,950,2011',
        "Name|Rating\nHübner, Robert|2,595\nPlayer 2|950P12\nNew|unrated\nTotal|3545\n\nPrinted|1 March",
        "Rk.  Name            Elo\n1    Hübner, Robert  2595\n2    Player 2        950",
        "Name;Rtg;RtgN;RtgI;rtg+/-\nHübner, Robert;2500;2500;2595;3,2\nName;RtgI;RtgN\nPlayer 2;0;950",
        'Name,"FIDE\nrating"\n"Hübner,\nRobert",2595\nPlayer\xa02,950',
        f"012 Open\r001    1 m GM {'Hübner, Robert':32} 2595 GER\r001    2 m    {'Player 2':33}  950 ENG\r",
        "1;Hübner, Robert;2595\n2;Player 2;950\nPrinted on 1 March, 2025",
        "Hübner, Robert 2595\nPlayer 2 950",
        "Name,Rating\nHübner, Robert,2595\nPlayer 2,950\nSource: FIDE, March list",
        "Name;Rating\nHübner, Robert;2.595E+03\nPlayer 2;9.50E+02",
        "First name,Last name,Rating\nRobert,Hübner,2595\n,Player 2,950",
    ],
)
def test_ratings_as_spreadsheets_save_them(text):
    for encoding in ("utf-8", "utf-16", "cp1252"):
        ratings = read_ratings(text.encode(encoding, "ignore"))
        assert {name: rating for name, rating in ratings.items() if rating} == {"Hübner, Robert": 2595, "Player 2": 950}


def test_a_workbook_as_chess_results_exports_it():
    workbook = openpyxl.Workbook()
    for row in (
        ["Harbour Open", 2025],
        [],
        ["No.", None, "Name", "FideID", "RtgI", "RtgN"],
        [1, "WFM", "Tamm, Ilse", 99000001, 2350, 0],
        [2, None, "Tamm, Ilse", 99000002, "-", 1800.0],
        [3, None, "Lind, Petra"],
        ["Chess-Tournament-Results-Server"],
    ):
        workbook.active.append(row)
    workbook.save(saved := io.BytesIO())
    expected = {"Tamm, Ilse (FIDE 99000001)": 2350, "Tamm, Ilse (FIDE 99000002)": 1800, "Lind, Petra": None}
    assert read_ratings(saved.getvalue()) == expected


@pytest.mark.parametrize(("size", "cause"), [(21_000_000, "more than 8 MB"), (10, "damaged")])
def test_a_bad_workbook(size, cause):
    with pytest.raises(UserError, match=cause):
        read_ratings(zipped({"xl/workbook.xml": bytes(size)}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann,1500\nBob,strong", "Line 2"),
        ("Ann,1500\nAnn,1600", "second, different"),
        ("Ann,9999", "100 to 4000"),
        ('Ann,"15,00"\nBob,900', "Line 1"),
        ("Ann,1500,1650\nBob,900,950", "Line 1"),
        ("Name,Rating\nAnn,2l00\nBob,900", "Line 2"),
        ("Name,Club,Rating\nAnn,Hull, 1897,1500", "Line 2"),
        ("Name,Rapid rating,Blitz rating\nAnn,1500,1600", "two columns for the rating"),
        ("", "no line"),
    ],
)
def test_bad_ratings_name_the_line(text, cause):
    with pytest.raises(UserError, match=cause):
        read_ratings(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"a\n" * 10**7, "more than 8 MB"),
        (b"a\n" * 10**5, "50,000 lines"),
        (b"".join(b"name, rating x%d\n" % number for number in range(1001)), "rows of headings"),
    ],
    ids=["size", "lines", "headings"],
)
def test_a_list_past_a_limit_is_refused_before_its_rows_are_parsed(text, cause):
    with pytest.raises(UserError, match=cause):
        read_ratings(gzip.compress(text, 1))


def test_rows_that_only_look_like_headings_are_players():
    rows = "".join(f"Player {number};Bratislava;1500\n" for number in range(1001))
    assert len(read_ratings(f"Name;Club;Rating\n{rows}".encode())) == 1001
