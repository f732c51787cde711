//! The names that Go knows in `\p{…}`: the general categories and the scripts of Unicode 15.

use super::class::NOTHING;

pub(super) const CATEGORIES: &str = "\
    Any C Cc Cf Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";

/// Known only where names are matched loosely.
pub(super) const CATEGORY_ALIASES: &str = "\
    ASCII Assigned Cn LC Cased_Letter Close_Punctuation Combining_Mark Connector_Punctuation Control Currency_Symbol \
    Dash_Punctuation Decimal_Number Enclosing_Mark Final_Punctuation Format Initial_Punctuation Letter Letter_Number \
    Line_Separator Lowercase_Letter Mark Math_Symbol Modifier_Letter Modifier_Symbol Nonspacing_Mark Number \
    Open_Punctuation Other Other_Letter Other_Number Other_Punctuation Other_Symbol Paragraph_Separator Private_Use \
    Punctuation Separator Space_Separator Spacing_Mark Surrogate Symbol Titlecase_Letter Unassigned Uppercase_Letter \
    cntrl digit punct";

pub(super) const SCRIPTS: &str = "\
    Adlam Ahom Anatolian_Hieroglyphs Arabic Armenian Avestan Balinese Bamum Bassa_Vah Batak Bengali Bhaiksuki \
    Bopomofo Brahmi Braille Buginese Buhid Canadian_Aboriginal Carian Caucasian_Albanian Chakma Cham Cherokee \
    Chorasmian Common Coptic Cuneiform Cypriot Cypro_Minoan Cyrillic Deseret Devanagari Dives_Akuru Dogra Duployan \
    Egyptian_Hieroglyphs Elbasan Elymaic Ethiopic Georgian Glagolitic Gothic Grantha Greek Gujarati Gunjala_Gondi \
    Gurmukhi Han Hangul Hanifi_Rohingya Hanunoo Hatran Hebrew Hiragana Imperial_Aramaic Inherited \
    Inscriptional_Pahlavi Inscriptional_Parthian Javanese Kaithi Kannada Katakana Kawi Kayah_Li Kharoshthi \
    Khitan_Small_Script Khmer Khojki Khudawadi Lao Latin Lepcha Limbu Linear_A Linear_B Lisu Lycian Lydian Mahajani \
    Makasar Malayalam Mandaic Manichaean Marchen Masaram_Gondi Medefaidrin Meetei_Mayek Mende_Kikakui \
    Meroitic_Cursive Meroitic_Hieroglyphs Miao Modi Mongolian Mro Multani Myanmar Nabataean Nag_Mundari Nandinagari \
    New_Tai_Lue Newa Nko Nushu Nyiakeng_Puachue_Hmong Ogham Ol_Chiki Old_Hungarian Old_Italic Old_North_Arabian \
    Old_Permic Old_Persian Old_Sogdian Old_South_Arabian Old_Turkic Old_Uyghur Oriya Osage Osmanya Pahawh_Hmong \
    Palmyrene Pau_Cin_Hau Phags_Pa Phoenician Psalter_Pahlavi Rejang Runic Samaritan Saurashtra Sharada Shavian \
    Siddham SignWriting Sinhala Sogdian Sora_Sompeng Soyombo Sundanese Syloti_Nagri Syriac Tagalog Tagbanwa Tai_Le \
    Tai_Tham Tai_Viet Takri Tamil Tangsa Tangut Telugu Thaana Thai Tibetan Tifinagh Tirhuta Toto Ugaritic Vai \
    Vithkuqi Wancho Warang_Citi Yezidi Yi Zanabazar_Square";

/// Looks a class up as older servers do: letter for letter.
pub(super) fn by_exact_name(name: &str) -> Option<&'static str> {
    CATEGORIES.split(' ').chain(SCRIPTS.split(' ')).find(|known| *known == name)
}

/// Looks a class up as newer servers do: ignoring case, spaces, `_` and `-`.
///
/// Go compares the tidied name with script names that it has not tidied, so it finds no script with a second capital,
/// such as `Old_Italic`, however that is spelled.
pub(super) fn by_loose_name(name: &str) -> Option<&'static str> {
    fn tidy(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|b| !b" _-".contains(b)).map(|b| b.to_ascii_lowercase())
    }
    let scripts = SCRIPTS.split(' ').filter(|script| !script[1..].contains(char::is_uppercase));
    CATEGORIES.split(' ').chain(CATEGORY_ALIASES.split(' ')).chain(scripts).find(|known| tidy(known).eq(tidy(name)))
}

/// A class that was looked up, in the `regex` crate's spelling.
pub(super) fn members(known: &str) -> String {
    match known {
        "Cs" | "Surrogate" => NOTHING.to_owned(),
        "Any" | "ASCII" | "Assigned" => format!(r"\p{{{known}}}"),
        _ if SCRIPTS.split(' ').any(|script| script == known) => format!(r"\p{{sc={known}}}"),
        _ => format!(r"\p{{gc={known}}}"),
    }
}
