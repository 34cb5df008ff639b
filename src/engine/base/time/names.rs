//! The names of months and weekdays, in English and the common European languages.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::engine::base::scan::Cursor;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
];

const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// German, French, Spanish, Italian, Portuguese, Dutch, the Nordic languages, Polish, Czech and
/// Russian. Any beginning of a name counts, so one that begins an English name is left out.
const FOREIGN_MONTHS: [&str; 12] = [
    "jänner janvier enero gennaio janeiro januari tammikuu styczeń stycznia leden январь января",
    "février fevrier febrero febbraio fevereiro februari helmikuu luty lutego únor февраль февраля",
    "märz maerz mrz mars marzo março maart mrt marts maaliskuu marzec marca březen марта",
    "avril abril aprile huhtikuu kwiecień kwietnia duben апрель апреля",
    "maio mayo maggio mei maja toukokuu květen май мая",
    "juni juin junio giugno junho kesäkuu czerwiec czerwca čen июнь июня",
    "juli juillet julio luglio julho heinäkuu lipiec lipca čec июль июля",
    "août aout agosto augustus augusti elokuu sierpień sierpnia srpen августа",
    "septembre septiembre settembre setembro syyskuu wrzesień września září сентябрь сентября",
    "oktober octobre octubre ottobre outubro lokakuu październik října říjen октябрь октября",
    "novembre noviembre novembro marraskuu listopada ноябрь ноября",
    "dezember décembre decembre diciembre dicembre dezembro desember joulukuu grudzień grudnia \
     prosinec декабрь декабря",
];

/// As `date` and journalctl shorten them in German, French, Spanish, Italian, Portuguese and Dutch.
#[rustfmt::skip]
const FOREIGN_WEEKDAYS: [&str; 31] = [
    "mo", "di", "mi", "do", "fr", "sa", "so", "lun", "mar", "mer", "jeu", "ven", "sam", "dim", "mié",
    "jue", "vie", "sáb", "dom", "gio", "sab", "seg", "ter", "qua", "qui", "sex", "ma", "wo", "vr",
    "za", "zo",
];

/// A name is cut to no fewer letters.
const SHORTEST_NAME: usize = 3;

/// Reads a month's name, whole or shortened, and gives its number from one.
pub fn month(cursor: &mut Cursor) -> Option<u32> {
    let english = cursor.attempt(|cursor| english_name(cursor, &MONTHS));
    let index = english.or_else(|| cursor.attempt(foreign_month))?;
    // The dot of an abbreviation. One that a number follows at once parts the date.
    if cursor.peek_at(1) == Some(b' ') {
        cursor.eat(b'.');
    }
    Some(index as u32 + 1)
}

pub fn eat_weekday(cursor: &mut Cursor) -> bool {
    cursor.attempt(|cursor| english_name(cursor, &WEEKDAYS)).is_some()
}

/// Some of these are also months, so they are tried last.
pub fn eat_foreign_weekday(cursor: &mut Cursor) -> bool {
    let Some(word) = word_before_number(cursor.rest()) else { return false };
    let is_weekday = FOREIGN_WEEKDAYS.iter().any(|weekday| weekday.eq_ignore_ascii_case(word));
    if is_weekday {
        cursor.advance(word.len());
        cursor.eat(b'.');
    }
    is_weekday
}

/// Reads one of `names`, whole or shortened.
#[inline]
fn english_name(cursor: &mut Cursor, names: &[&str]) -> Option<usize> {
    let word = cursor.take_while(|byte| byte.is_ascii_alphabetic()).as_bytes();
    let start = word.first_chunk::<SHORTEST_NAME>()?.map(|letter| letter | 0x20);
    let index = names.iter().position(|name| name.as_bytes().first_chunk() == Some(&start))?;
    let is_whole_word = !cursor.rest().starts_with(char::is_alphabetic);
    let fits = names[index].as_bytes().get(..word.len())?.eq_ignore_ascii_case(word);
    if fits && is_whole_word { Some(index) } else { None }
}

/// Each way to shorten a foreign name, with its month. The French `jui` could be June or July, and
/// has none.
static FOREIGN_SPELLINGS: LazyLock<FxHashMap<&str, Option<usize>>> = LazyLock::new(|| {
    let mut spellings = FxHashMap::default();
    for (index, names) in FOREIGN_MONTHS.into_iter().enumerate() {
        for name in names.split(' ') {
            let ends = name.char_indices().map(|(at, _)| at).chain([name.len()]);
            for end in ends.skip(SHORTEST_NAME) {
                let month = spellings.entry(&name[..end]).or_insert(Some(index));
                month.take_if(|month| *month != index);
            }
        }
    }
    spellings
});

fn foreign_month(cursor: &mut Cursor) -> Option<usize> {
    let word = word_before_number(cursor.rest())?;
    let index = (*FOREIGN_SPELLINGS.get(&*word.to_lowercase())?)?;
    cursor.advance(word.len());
    Some(index)
}

/// The word that `text` starts with. Most lines start with a word, and few are worth a look in the
/// tables, so it counts only if a day, an hour or a year follows.
fn word_before_number(text: &str) -> Option<&str> {
    let after = text.trim_start_matches(char::is_alphabetic);
    let word = &text[..text.len() - after.len()];
    let next = after.trim_start_matches(['.', ',', ' ', '-', '/']);
    let digits = Cursor::new(next).take_digits();
    let is_part_of_date = matches!(digits.as_bytes(), [_] | [_, _] | [b'1' | b'2', _, _, _]);
    if !word.is_empty() && is_part_of_date { Some(word) } else { None }
}
