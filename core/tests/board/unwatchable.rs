//! What cannot be watched is checked on the disk, and nothing else is.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::*;

#[test]
fn a_folder_above_the_project_that_cannot_be_listed_costs_only_its_own_checks() {
    in_own_process(|| {
        // SAFETY: it takes no pointer. It fails for every user but root, and only root has to give up its rights.
        unsafe { libc::setuid(65534) };
        let project = shop();
        (0..200).for_each(|number| project.node(&format!("app/n{number}"), ""));
        let set_mode = |mode| fs::set_permissions(&project.sandbox.root, fs::Permissions::from_mode(mode)).unwrap();
        set_mode(0o311);
        let cache = watched(&project);
        let checked = cost(&cache, || drop(cache.get_board().unwrap())).files_checked;
        assert!((1..20).contains(&checked), "{checked}");
        project.node("app/n7", "title: Edited");
        project.record("s1", json!({}));
        assert_eq!(
            (&now(&cache).node("n7")["title"], &now(&cache).session("s1")["id"]),
            (&json!("Edited"), &json!("s1"))
        );
        set_mode(0o700);
    });
}

#[test]
fn a_write_to_a_file_that_is_mounted_by_itself_is_seen() {
    let wrapper = ["unshare", "--map-root-user", "--mount"];
    if !Command::new(wrapper[0]).args(&wrapper[1..]).arg("true").status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this machine allows no mount namespace");
    }
    boardcache_testkit::in_own_process_under(&wrapper, || {
        let project = shop();
        let retitle = |title: &str| project.sandbox.write("aside/spec.md", format!("---\ntitle: {title}\n---\n"));
        let run =
            |command: &mut Command| assert!(command.arg(project.path(".spec/app/spec.md")).status().unwrap().success());
        let earlier = watched(&project);
        retitle("Mounted");
        run(Command::new("mount").arg("--bind").arg(project.sandbox.path("aside/spec.md")));
        let later = watched(&project);
        for title in ["Mounted", "Written"] {
            for cache in [&later, &earlier] {
                assert_eq!(now(cache).node("app")["title"], title);
            }
            retitle("Written");
        }
        run(&mut Command::new("umount"));
        assert_eq!(now(&later).node("app")["title"], "App");
    });
}

#[test]
fn a_cache_that_was_opened_with_no_descriptor_to_spare_starts_watching_later() {
    boardcache_testkit::in_own_process_under(&["prlimit", "--nofile=200"], || {
        let project = shop();
        let hoard: Vec<_> = std::iter::from_fn(|| fs::File::open("/dev/null").ok()).collect();
        let cache = open(&project, options(&project).watch(true));
        assert!(cache.get_board().is_err());
        drop(hoard);
        eventually("it watches", || cache.get_board().is_ok() && stale_ok(&cache).fresh);
        assert_eq!(cost(&cache, || drop(cache.get_board().unwrap())).files_checked, 0);
        project.node("app", "title: Edited");
        assert_eq!(now(&cache).node("app")["title"], "Edited");
    });
}
