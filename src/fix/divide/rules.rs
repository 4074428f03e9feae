//! Tells rules from other text by their words, in nine languages.

use std::sync::LazyLock;

use foldhash::HashSet;

/// Whole words, in English, Spanish, Portuguese, French, German and Russian. "Don't" is read as "don".
const RULE_WORDS: &str = "must never always don shall should required forbidden mandatory prohibited avoid \
    debe deben debes nunca siempre prohibido obligatorio deve devem sempre proibido obrigatório \
    doit doivent devez jamais toujours interdit obligatoire muss müssen darf dürfen nie niemals immer verboten \
    должен должна должно должны нельзя никогда всегда запрещено обязательно";
/// Anywhere in Chinese, Japanese or Korean text.
const RULE_PHRASES: &str = "必须 必須 禁止 不得 不要 严禁 务必 必ず いけない いけません ないこと なければ しないで 반드시 금지 절대 해야 마세요";

/// Beginnings of the words by which a title says that it holds rules.
const TITLE_STEMS: &str = "never always must critical important mandatory forbidden prohibit safety security privacy \
    rule constraint invariant guardrail policy policies convention principle standards guideline boundaries \
    regla regra règle regeln правил restricci restriç contrainte einschränkung ограничени convenci convenç \
    konvention seguridad segurança sécurité sicherheit безопасност";
const TITLE_PHRASES: &str = "规则 規則 规范 規範 约束 約束 安全 禁止 必须 必須 ルール 制約 規約 규칙 제약 보안 금지";

/// A title is about all work, and not about one subject, if it has a word of the first list and only words of the two.
const GENERAL_WORDS: [&str; 2] = [
    "always ask boundaries constraints conventions don gotchas guardrails guidelines invariants never pitfalls \
     practices principles privacy quality rules safety security standards style workflow",
    "agent agents ai all and architecture best both code coding common core critical cross cutting data development do \
     dos first for general git global golden hard humans important key mandatory model patterns project s sensitive t \
     the things ts ui",
];

/// Beginnings of the words in the title of a section that an agent needs for any work, although it may hold no rule.
const ESSENTIAL_STEMS: [&str; 4] = ["command", "build", "test", "setup"];

static RULE_WORD_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| RULE_WORDS.split_whitespace().collect());

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn has_phrase(text: &str, phrases: &str) -> bool {
    !text.is_ascii() && phrases.split(' ').any(|phrase| text.contains(phrase))
}

/// Whether some text says what must or must not be done.
pub fn has_rule(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut previous = "";
    let has_word = words(&text).any(|word| {
        let denies = std::mem::replace(&mut previous, word) == "do" && word == "not";
        denies || RULE_WORD_SET.contains(word)
    });
    has_word || has_phrase(&text, RULE_PHRASES)
}

/// How many bytes of a passage are in sentences that hold a rule.
pub fn rule_bytes(text: &str) -> usize {
    let (mut total, mut start) = (0, 0);
    let ends = text.match_indices(['.', '!', '?', '。', '\n']).filter_map(|(at, mark)| {
        let rest = &text[at + mark.len()..];
        let ends_sentence = match mark {
            "。" => true,
            "\n" => rest.trim_start_matches(' ').starts_with(['-', '|', '\r', '\n']),
            _ => rest.starts_with(char::is_whitespace),
        };
        ends_sentence.then_some(at + mark.len())
    });
    for end in ends.chain([text.len()]) {
        let sentence = &text[std::mem::replace(&mut start, end)..end];
        if has_rule(sentence) || sentence.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with("No ") {
            total += sentence.len();
        }
    }
    total
}

pub fn title_names_rules(title: &str) -> bool {
    let title = title.to_lowercase();
    words(&title).any(|word| TITLE_STEMS.split_whitespace().any(|stem| word.starts_with(stem)))
        || title.starts_with("ask first")
        || title.contains("do not")
        || title.contains("don't")
        || has_phrase(&title, TITLE_PHRASES)
}

/// Whether a title, such as "Never" or "Code quality", names no subject that would tell an agent when it applies.
pub fn is_general(title: &str) -> bool {
    let title = title.split(['(', ':', '—']).next().unwrap_or_default().to_lowercase();
    let is_in = |list: &str, word| list.split_whitespace().any(|listed| listed == word);
    let mut words = words(&title).filter(|word| word.parse::<u32>().is_err());
    words.clone().all(|word| GENERAL_WORDS.iter().any(|list| is_in(list, word)))
        && words.any(|word| is_in(GENERAL_WORDS[0], word))
}

pub fn is_essential(title: &str) -> bool {
    is_general(title)
        || words(&title.to_lowercase()).any(|word| ESSENTIAL_STEMS.iter().any(|stem| word.starts_with(stem)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_known_in_each_language() {
        for rule in [
            "Do NOT push.",
            "Don't push.",
            "提交前必须运行测试。",
            "必ずテストを実行する。",
            "반드시 테스트를 실행한다.",
            "Nunca subas secretos.",
            "É proibido enviar segredos.",
            "Ne poussez jamais.",
            "Tests müssen bestehen.",
            "НЕЛЬЗЯ менять схему.",
        ] {
            assert!(has_rule(rule), "{rule}");
        }
        assert!(!has_rule("The mustard is not in the fridge. 这是参考资料。"));
    }

    #[test]
    fn only_the_sentences_with_a_rule_count() {
        assert_eq!(
            rule_bytes("It is a\ncache in v1.2. Keys must\nbe stable. It is small."),
            " Keys must\nbe stable.".len()
        );
        assert_eq!(rule_bytes("- No `any` types"), 16);
    }

    #[test]
    fn a_title_may_name_rules_and_may_name_no_subject() {
        let kinds = |title| (title_names_rules(title), is_general(title));
        assert_eq!(kinds("Never"), (true, true));
        assert_eq!(kinds("2. Code Quality (mandatory)"), (true, true));
        assert_eq!(kinds("Refund rules"), (true, false));
        assert_eq!(kinds("开发约束"), (true, false));
        assert_eq!(kinds("Architecture"), (false, false));
    }
}
