//! Weighs what a holder has recorded about a line.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use transom_files::Origin;
use transom_holder::{Command, Job, LineEvidence, OsText};

use super::command_line::{Course, is_interactive_shell, is_shell, program_name};

/// Where the line was printed. Without any evidence that may be anywhere, and `current` is a guess.
pub fn weigh(LineEvidence { command, job }: &LineEvidence, current: &Path, home: &Path) -> Origin {
    let mut origin = match (command, job) {
        (_, Some(job)) if job.is_agent => of_job(job, true),
        (Some(command), job) if is_interactive_shell(&command.job.argv) => {
            of_typed(command, job.as_ref(), home)
        }
        (Some(command), job) => of_program(&command.job, job.as_ref(), home),
        (None, Some(job)) => of_job(job, false),
        (None, None) => Origin { directories: vec![current.to_owned()], ..Origin::default() },
    };
    origin.since = command.as_ref().map(|it| SystemTime::UNIX_EPOCH + Duration::from_millis(it.at));
    origin
}

/// Of the output of a command line that took this course.
pub fn of_course(course: Course) -> Origin {
    let Course { mut directories, in_repositories, listed, end, programs, .. } = course;
    if directories.is_empty() && in_repositories.is_empty() {
        directories.extend(end);
    }
    directories.splice(..0, listed);
    let is_certain = !course.may_wander && !course.is_lost;
    let has_whole_paths = is_certain && programs.first().is_some_and(|it| it == "git");
    Origin { directories, in_repositories, is_certain, has_whole_paths, since: None }
}

/// Of a command line itself, given the origin of its output. Git takes its arguments from the
/// working directory, also where it prints names from the root.
pub fn of_arguments(mut origin: Origin) -> Origin {
    origin.directories.append(&mut origin.in_repositories);
    origin
}

/// Of what a shell ran for `command`. `job` was in the foreground just after the line was printed.
fn of_typed(command: &Command, job: Option<&Job>, home: &Path) -> Origin {
    let start = command.job.directory.to_path();
    // What follows an empty line is from a background job, or the line wasn't read in time.
    let text = command.text.as_deref().filter(|text| !text.trim().is_empty());
    let mut origin = match text.map(|it| Course::of_line(it, &start, home)) {
        Some(course) => match (&course.programs[..], job) {
            ([only], Some(job)) if (course.may_wander || course.is_lost) && is_lone(job, only) => {
                return of_job(job, true);
            }
            _ => of_course(course),
        },
        None => Origin { directories: vec![start.clone()], ..Origin::default() },
    };
    // The shell is back in front as soon as a command ends, so to be seen where it started means
    // nothing.
    let job = job.filter(|job| !is_git(job));
    let seen = job.map(|job| directories_of(job, !origin.is_certain)).unwrap_or_default();
    origin.directories.splice(..0, seen.into_iter().filter(|seen| *seen != start));
    if origin.directories.is_empty() && origin.in_repositories.is_empty() {
        origin.directories.push(start);
    }
    origin
}

/// Of what was printed after `program` had started, or had been sent an Enter.
fn of_program(program: &Job, job: Option<&Job>, home: &Path) -> Origin {
    let course_of = |job: &Job| Course::of_argv(&job.argv, &job.directory.to_path(), home);
    let mut course = course_of(program);
    let Some(job) = job else { return of_course(course) };
    if is_git(program) {
        course.may_wander |= !course.directories.is_empty();
    } else if job.is_alone && !is_interactive_shell(&job.argv) {
        return of_job(job, true);
    }
    if job.argv == program.argv {
        // The sample shows where a script's own `cd` has led.
        course.is_lost = false;
    } else {
        course.may_wander |= course_of(job).may_wander;
    }
    let is_certain = !course.may_wander && !course.is_lost;
    let mut directories = directories_of(job, !is_certain);
    directories.append(&mut course.directories);
    of_course(Course { directories, ..course })
}

fn of_job(job: &Job, is_certain: bool) -> Origin {
    Origin { directories: directories_of(job, !is_certain), is_certain, ..Origin::default() }
}

/// Whether the job is the program `name`, and nothing else can have printed for it.
fn is_lone(job: &Job, name: &str) -> bool {
    let is_named = job.argv.first().is_some_and(|first| program_name(first) == name);
    job.is_alone && is_named && !is_shell(&job.argv)
}

/// Git goes to the repository's root, and may still name files from where it was started.
fn is_git(job: &Job) -> bool {
    job.argv.first().is_some_and(|first| program_name(first) == "git")
}

fn directories_of(job: &Job, with_descendants: bool) -> Vec<PathBuf> {
    let descendants = job.descendants.iter().filter(|_| with_descendants);
    descendants.chain([&job.directory]).chain(&job.earlier).map(OsText::to_path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(argv: &str, directory: &str) -> Job {
        let directory = OsText::Text(directory.into());
        Job { argv: shlex::split(argv).unwrap(), directory, ..Job::default() }
    }

    /// The directories without repeats, and `?` if they are uncertain.
    fn weighed(reader: &str, text: &str, job_after: Job) -> String {
        let command = Command { job: job(reader, "/p"), text: Some(text.into()), line: 0, at: 0 };
        let evidence = LineEvidence { command: Some(command), job: Some(job_after) };
        let origin = weigh(&evidence, "/now".as_ref(), "/home".as_ref());
        let mut words = Vec::from_iter(origin.directories.iter().map(|it| it.to_str().unwrap()));
        words.dedup();
        words.extend((!origin.is_certain).then_some("?"));
        words.join(" ")
    }

    #[test]
    fn the_command_line_stands_in_for_a_process_that_has_gone() {
        assert_eq!(weighed("-bash", "(cd sub && gcc -c main.c)", job("-bash", "/p")), "/p/sub");
        assert_eq!(weighed("-bash", "./build.sh", job("-bash", "/p")), "/p ?");
        assert_eq!(weighed("-bash", " ", job("-bash", "/p")), "/p ?");
        assert_eq!(weighed("-bash", "ls -l sub | head", job("-bash", "/p")), "/p/sub /p");
        assert_eq!(
            weighed("sh -c 'cd a; ls; cd ..; exec cat'", "", job("cat", "/p")),
            "/p /p/a /p"
        );
    }

    #[test]
    fn a_build_s_processes_come_first_and_an_agent_s_don_t_count() {
        let busy =
            |argv| Job { descendants: vec![OsText::Text("/p/sub".into())], ..job(argv, "/p") };
        assert_eq!(weighed("-bash", "make", busy("make")), "/p/sub /p ?");
        assert_eq!(weighed("-bash", "npx x", Job { is_agent: true, ..busy("node x") }), "/p");
    }

    #[test]
    fn a_program_that_never_started_another_is_certain() {
        let alone = |argv| Job { is_alone: true, ..job(argv, "/p/sub") };
        assert_eq!(weighed("-bash", "python3 serve.py", alone("python3 serve.py")), "/p/sub");
        assert_eq!(weighed("-bash", "my_function", alone("sleep 9")), "/p/sub /p ?");
    }

    #[test]
    fn that_git_is_seen_at_the_root_says_nothing() {
        let at_root = || Job { is_alone: true, ..job("git grep x", "/") };
        assert_eq!(weighed("-bash", "git grep x", at_root()), "/p");
        // Enter was pressed in its pager.
        assert!(weighed("git grep x", "", at_root()).ends_with('?'));
    }

    #[test]
    fn a_command_that_was_typed_ahead_of_a_running_job_is_uncertain() {
        assert_eq!(weighed("sleep 9", "./build.sh", job("-bash", "/p")), "/p ?");
    }
}
