//! Writes a report to stdout in the chosen format.

use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;

use clap::ValueEnum;

use crate::commands::scan::LostText;
use crate::gate::verdict::Report;
use crate::report;
use crate::report::overview::Sequel;
use crate::text::{Context, Error, Result, words};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    #[default]
    Human,
    Short,
    Json,
    Markdown,
    Sarif,
    Github,
    Gitlab,
}

/// The formats that every command has.
pub const BASIC: &[Format] = &[Format::Human, Format::Json];

pub struct Output {
    pub format: Format,
}

impl Output {
    pub fn new(format: Format, color: clap::ColorChoice) -> Self {
        match color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        Self { format }
    }

    pub fn supports(&self, command: &str, formats: &[Format]) -> Result<()> {
        if formats.contains(&self.format) {
            return Ok(());
        }
        let known = words::list(formats, "or", formats.len());
        Err(Error::new(format!("`{command}` has no {} format", self.format)).help(format!("use {known}")))
    }

    /// Human output loses its styles where they are not wanted. Other formats go out byte for byte.
    pub fn write(&self, render: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.format {
            Format::Human => send(&mut anstream::stdout().lock(), &render),
            _ => self.write_raw(render),
        }
    }

    /// Exit code 2 promises that nothing was written. So once something is, a report that cannot be printed only warns.
    pub fn write_outcome(&self, is_written: bool, render: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.write(render) {
            Err(error) if is_written => {
                let _ = writeln!(anstream::stderr(), "warning: {}; the changes are made all the same", error.message);
                Ok(())
            }
            printed => printed,
        }
    }

    pub fn write_raw(&self, render: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        send(&mut io::stdout().lock(), &render)
    }

    /// The lines are for a pipe, so notes go to stderr.
    pub fn lost(&self, lost: LostText) -> Result<()> {
        if self.format == Format::Json {
            return self.write(|out| report::json::lost(out, &lost));
        }
        self.write(|out| report::human::lost::lines(out, &lost))?;
        send(&mut anstream::stderr(), &|out| report::human::notes(out, &lost.notes))
    }

    /// Writes the findings, and returns the verdict.
    pub fn report(&self, report: Report, all: bool, quiet_when_clean: bool) -> Result<bool> {
        // The process ends next, and freeing all that was read piece by piece would only delay that.
        let report = &*ManuallyDrop::new(report);
        self.write(|out| match self.format {
            Format::Human => {
                if let Some(overview) = &report.overview {
                    report::overview::write(out, overview, Sequel::Findings)?;
                    writeln!(out)?;
                }
                report::human::findings::report(out, report, all, quiet_when_clean)
            }
            Format::Short => report::short::report(out, report),
            Format::Json => report::json::report(out, report),
            Format::Markdown => report::markdown::report(out, report, all),
            Format::Sarif => report::sarif::report(out, report),
            Format::Github => report::github::report(out, report),
            Format::Gitlab => report::gitlab::report(out, report),
        })?;
        if self.format == Format::Short {
            let notes: Vec<_> = report.all_notes().cloned().collect();
            send(&mut anstream::stderr(), &|out| report::human::notes(out, &notes))?;
        }
        Ok(report.passed)
    }
}

/// A reader that went away has not changed the verdict.
fn send(stream: &mut dyn Write, render: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, stream);
    match render(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the report"),
    }
}
