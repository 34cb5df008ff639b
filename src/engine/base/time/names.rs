//! The names of months and weekdays, in English and the common European languages.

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
const FOREIGN_WEEKDAYS: &str = "mo di mi do fr sa so lun mar mer jeu ven sam dim mié jue vie sáb \
    dom gio sab seg ter qua qui sex ma wo vr za zo";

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
    let name = word.to_lowercase();
    let is_weekday = FOREIGN_WEEKDAYS.split(' ').any(|weekday| weekday == name);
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

fn foreign_month(cursor: &mut Cursor) -> Option<usize> {
    let word = word_before_number(cursor.rest())?;
    if word.chars().count() < SHORTEST_NAME {
        return None;
    }
    let start = word.to_lowercase();
    let fits =
        |index: &usize| FOREIGN_MONTHS[*index].split(' ').any(|name| name.starts_with(&start));
    let mut fitting = (0..FOREIGN_MONTHS.len()).filter(fits);
    let index = fitting.next()?;
    // The French `jui` could be June or July.
    if fitting.next().is_some() {
        return None;
    }
    cursor.advance(word.len());
    Some(index)
}

/// The word that `text` starts with. Most lines start with a word, and few are worth a look in the
/// tables, so it counts only if a number follows.
fn word_before_number(text: &str) -> Option<&str> {
    let after = text.trim_start_matches(char::is_alphabetic);
    let word = &text[..text.len() - after.len()];
    let next = after.trim_start_matches(['.', ',', ' ', '-', '/']);
    if !word.is_empty() && next.starts_with(|c: char| c.is_ascii_digit()) {
        Some(word)
    } else {
        None
    }
}
