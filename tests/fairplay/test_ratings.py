import pytest

from fairplay.intake.ratings import read_ratings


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
    ],
)
def test_ratings_as_spreadsheets_save_them(text):
    assert read_ratings(text.encode()) == {"Hübner, Robert": 2595, "Player 2": 950}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann,1500\nBob,strong", "Line 2"),
        ("Ann,1500\nAnn,1600", "second, different"),
        ("Ann,9999", "100 to 4000"),
        ('Ann,"1,500"\nBob,900', "Line 1"),
        ("Ann,1500,1650\nBob,900,950", "Line 1"),
        ("Name,Rating\nAnn,n/a\nBob,900", "Line 2"),
        ("Name,Club,Rating\nAnn,Hull, 1897,1500", "Line 2"),
        ("Name,Rapid rating,Blitz rating\nAnn,1500,1600", "two columns for the rating"),
        ("", "no line"),
    ],
)
def test_bad_ratings_name_the_line(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_ratings(text.encode())
