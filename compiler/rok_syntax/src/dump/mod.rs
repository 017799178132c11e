//! The syntax tree as S-expressions, for `--emit=ast` and for tests.

mod expressions;
mod items;
mod types;

use crate::ast::{Name, SourceFile};

const LINE_WIDTH: usize = 100;
/// Indentation stops growing here, so that a long chain prints in linear space.
const MAX_INDENT: usize = 60;

/// One top-level attribute, item or statement after another, each from a new line.
pub fn dump(file: &SourceFile) -> String {
    let mut text = String::new();
    for child in Tree::new("").all(&file.attributes).all(&file.items).all(&file.statements).children {
        child.write(&mut text, 0);
        text.push('\n');
    }
    text
}

struct Tree {
    head: String,
    children: Vec<Tree>,
    /// Its length on one line, near enough.
    width: usize,
}

trait Dump {
    fn tree(&self) -> Tree;
}

impl Tree {
    fn new(head: impl Into<String>) -> Tree {
        let head = head.into();
        Tree { width: head.len() + 2, head, children: vec![] }
    }

    fn push(mut self, child: Tree) -> Tree {
        self.width += child.width;
        self.children.push(child);
        self
    }

    fn with(self, child: &impl Dump) -> Tree {
        self.push(child.tree())
    }

    fn all<'a, T: Dump + 'a>(self, children: impl IntoIterator<Item = &'a T>) -> Tree {
        children.into_iter().fold(self, Tree::with)
    }

    /// Adds `(head children..)`, unless there are no children.
    fn group<'a, T: Dump + 'a>(self, head: &str, children: impl IntoIterator<Item = &'a T>) -> Tree {
        let group = Tree::new(head).all(children);
        if group.children.is_empty() { self } else { self.push(group) }
    }

    fn flag(self, word: &str, is_set: bool) -> Tree {
        if is_set { self.push(Tree::new(word)) } else { self }
    }

    fn write(&self, text: &mut String, indent: usize) {
        if self.children.is_empty() {
            return text.push_str(&self.head);
        }
        text.push('(');
        text.push_str(&self.head);
        let inner = (indent + 2).min(MAX_INDENT);
        let mut stays_on_line = true;
        for child in &self.children {
            stays_on_line &= indent + self.width <= LINE_WIDTH || child.children.is_empty();
            if stays_on_line {
                text.push(' ');
            } else {
                text.push('\n');
                text.extend(std::iter::repeat_n(' ', inner));
            }
            child.write(text, inner);
        }
        text.push(')');
    }
}

impl<T: Dump> Dump for Box<T> {
    fn tree(&self) -> Tree {
        T::tree(self)
    }
}

/// For a part whose absence must show, such as a bound of a range.
impl<T: Dump> Dump for Option<T> {
    fn tree(&self) -> Tree {
        self.as_ref().map_or_else(|| Tree::new("_"), T::tree)
    }
}

impl Dump for Name {
    fn tree(&self) -> Tree {
        Tree::new(self.text.as_str())
    }
}

fn range_head(inclusive: bool) -> Tree {
    Tree::new(if inclusive { "..=" } else { ".." })
}
