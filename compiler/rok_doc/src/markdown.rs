//! Doc comments as HTML. HTML that is written in one stays text, and a link cannot run a script.

use pulldown_cmark::{
    BrokenLink, CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd,
};

use crate::code::highlighted;
use crate::examples::{Expectation, hidden_code};
use crate::html::escape;

const SAFE_SCHEMES: [&str; 3] = ["http", "https", "mailto"];

pub fn options() -> Options {
    Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH
}

/// `href` gives the address of the item that a link names, such as `Point::new`.
pub fn to_html(text: &str, href: &dyn Fn(&str) -> Option<String>) -> String {
    let to_item = |link: BrokenLink| Some((CowStr::from(href(&link.reference)?), CowStr::from("")));
    let mut parser = Parser::new_with_broken_link_callback(text, options(), Some(to_item));
    let (mut events, mut are_links_kept) = (vec![], vec![]);
    while let Some(event) = parser.next() {
        events.extend(match event {
            Event::Html(html) | Event::InlineHtml(html) => Some(Event::Text(html)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            // A page loads nothing from elsewhere, so an image is a link to it.
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let is_kept = link_type == LinkType::Email || is_safe(&dest_url);
                let dest_url = href(&dest_url).map(CowStr::from).or(is_kept.then_some(dest_url));
                are_links_kept.push(dest_url.is_some());
                dest_url.map(|dest_url| Event::Start(Tag::Link { link_type, dest_url, title, id }))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                (are_links_kept.pop() == Some(true)).then_some(Event::End(TagEnd::Link))
            }
            Event::Start(Tag::Heading { level, .. }) => {
                Some(Event::Html(format!("<{}>", below_page(level)).into()))
            }
            Event::End(TagEnd::Heading(level)) => {
                Some(Event::Html(format!("</{}>", below_page(level)).into()))
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let lines = parser
                    .by_ref()
                    .map_while(|it| if let Event::Text(text) = it { Some(text) } else { None });
                Some(Event::Html(
                    code_block(&kind, &lines.map(CowStr::into_string).collect::<String>()).into(),
                ))
            }
            other => Some(other),
        });
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// The page has the first three levels.
fn below_page(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 3).unwrap_or(HeadingLevel::H6)
}

fn is_safe(address: &str) -> bool {
    let scheme = address.split(['/', '?', '#']).next().and_then(|start| start.split_once(':'));
    scheme.is_none_or(|(scheme, _)| SAFE_SCHEMES.iter().any(|safe| scheme.eq_ignore_ascii_case(safe)))
}

fn code_block(kind: &CodeBlockKind, code: &str) -> String {
    let html = match kind {
        CodeBlockKind::Fenced(words) if Expectation::of_fence(words).is_some() => highlighted(
            &code.split_inclusive('\n').filter(|line| hidden_code(line).is_none()).collect::<String>(),
        ),
        _ => escape(code),
    };
    format!("<pre><code>{}</code></pre>\n", html.trim_end())
}

/// The first paragraph, as plain text.
pub fn summary(text: &str) -> String {
    let events = Parser::new_ext(text, options()).skip_while(|event| *event != Event::Start(Tag::Paragraph));
    let words = events.take_while(|event| *event != Event::End(TagEnd::Paragraph)).map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => text.into_string(),
        Event::SoftBreak | Event::HardBreak => " ".into(),
        _ => String::new(),
    });
    words.collect()
}
