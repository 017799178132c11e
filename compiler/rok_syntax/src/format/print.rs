//! Writes the atoms and their comments as they have been placed.

use super::INDENT;
use super::atoms::line_breaks;
use super::groups::Position;
use super::layout::Layout;
use crate::token::Kind;

impl Layout<'_> {
    pub fn print(&self) -> String {
        let mut text = String::new();
        (1..self.atoms.len()).for_each(|index| self.print_atom(index, &mut text));
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text
    }

    fn print_atom(&self, index: usize, text: &mut String) {
        let (atom, gap, indent) = (&self.atoms[index], self.gaps[index], self.indents[index]);
        let (starts_line, is_closer) = (self.starts_line[index], gap.position == Position::Last);
        let follows_opener = gap.position == Position::First || (is_closer && gap.anchor + 1 == index);
        let comment_indent = indent + if is_closer && atom.kind != Kind::EndOfFile { INDENT } else { 0 };
        for (position, comment) in atom.comments.iter().enumerate() {
            let breaks = match line_breaks(comment.margin) {
                written if position > 0 => written,
                // A comment within a line moves with the atom after it.
                0 => usize::from(starts_line && !is_closer && !atom.is_pinned()),
                _ if follows_opener => 1,
                written => written,
            };
            let touches = text.ends_with(['(', '[']) && comment.text.starts_with("/*");
            separate(text, breaks, comment_indent, usize::from(!touches));
            text.push_str(comment.text);
        }
        let (written, has_comments) = (line_breaks(atom.margin), !atom.comments.is_empty());
        let breaks = match gap.position {
            _ if !starts_line => 0,
            Position::Last => 1,
            _ if has_comments => written,
            Position::BetweenElements => written.max(1),
            _ => 1,
        };
        let touches = has_comments && atom.text.starts_with([',', ';', ')', ']']);
        let spaces = if has_comments { usize::from(!touches && !atom.text.is_empty()) } else { gap.spaces };
        separate(text, breaks, indent, spaces);
        text.push_str(atom.text);
    }
}

/// Starts a line, after at most one blank one, if there are `breaks`.
fn separate(text: &mut String, breaks: usize, indent: usize, spaces: usize) {
    if !text.is_empty() {
        text.extend(std::iter::repeat_n('\n', breaks.min(2)));
        text.extend(std::iter::repeat_n(' ', if breaks > 0 { indent } else { spaces }));
    }
}
