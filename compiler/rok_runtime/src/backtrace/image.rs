//! The program's own ELF file, and the frames that are looked up in it. `rok_backtrace` compiles this file too.

use core::marker::PhantomData;

use libc::{Elf64_Ehdr, Elf64_Shdr, Elf64_Sym};

pub const MAX_FRAMES: usize = 128;

/// Shows each of the first `count` frames, with its place and the calls that were inlined in it.
pub type Describe =
    extern "C" fn(&Image, frames: &[Frame; MAX_FRAMES], count: usize, show: extern "C" fn(&Frame));

/// A slice of bytes that can be passed to a C function.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text<'a>(*const u8, usize, PhantomData<&'a [u8]>);

impl<'a> Text<'a> {
    pub const fn new(bytes: &'a [u8]) -> Self {
        Text(bytes.as_ptr(), bytes.len(), PhantomData)
    }

    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: it was made from such a slice.
        unsafe { core::slice::from_raw_parts(self.0, self.1) }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame<'a> {
    /// Within a call instruction, as the file counts addresses.
    pub address: usize,
    pub function: Text<'a>,
    pub file: Text<'a>,
    /// Zero if it is not known.
    pub line: u32,
    pub column: u32,
}

#[repr(C)]
pub struct Image<'a>(pub Text<'a>);

impl<'a> Image<'a> {
    /// Absent if it is compressed, or `strip` has removed it.
    pub fn section(&self, name: &str) -> Option<&'a [u8]> {
        const IS_COMPRESSED: u64 = 0x800;
        let file = self.0.bytes();
        let header = records::<Elf64_Ehdr>(file).next()?;
        let sections =
            || Some(records::<Elf64_Shdr>(file.get(header.e_shoff as usize..)?).take(header.e_shnum.into()));
        let contents = |it: Elf64_Shdr| file.get(it.sh_offset as usize..)?.get(..it.sh_size as usize);
        let names = contents(sections()?.nth(header.e_shstrndx.into())?)?;
        let is_wanted = |it: &Elf64_Shdr| name_at(names, it.sh_name) == Some(name.as_bytes());
        contents(sections()?.find(is_wanted).filter(|it| it.sh_flags & IS_COMPRESSED == 0)?)
    }

    pub fn symbol_at(&self, address: usize) -> Option<&'a [u8]> {
        let holds = |it: &Elf64_Sym| (address as u64).wrapping_sub(it.st_value) < it.st_size;
        name_at(self.section(".strtab")?, records(self.section(".symtab")?).find(holds)?.st_name)
    }
}

fn name_at(names: &[u8], offset: u32) -> Option<&[u8]> {
    names.get(offset as usize..)?.split(|byte| *byte == 0).next()
}

/// `T` is one of ELF's structures, which hold only integers.
fn records<T>(bytes: &[u8]) -> impl Iterator<Item = T> {
    // SAFETY: each chunk has the size of a `T`, and any bytes are one.
    bytes.chunks_exact(size_of::<T>()).map(|chunk| unsafe { chunk.as_ptr().cast::<T>().read_unaligned() })
}
