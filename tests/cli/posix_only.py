"""The tests that the Windows build skips, by reason. A name without [...] stands for all its cases.

test_windows.py has what Windows does in their place.
"""

POSIX_ONLY = {
    "Windows forbids these names": [
        "test_a_name_cannot_control_a_terminal",
        "test_a_one_space_list_keeps_a_leading_marker_in_its_names[*c]",
        "test_names_that_other_systems_refuse",
        "test_only_backslash_and_line_ends_are_escaped",
    ],
    "on Windows a backslash divides a path": [
        r"test_a_listed_file_does_not_stand_in_for_a_missing_one[x\\y-x/y-0]",
        r"test_a_listed_file_does_not_stand_in_for_a_missing_one[x\\y-x/y-40000]",
        r"test_patterns_are_those_of_git[x\\[*]",
    ],
    "on Windows, .. after a link in a target undoes the link's name": [
        "test_a_link_is_judged_by_where_it_really_leads",
    ],
    "Windows has no FIFOs or devices among its files": [
        "test_cksum_checks_a_sha3_manifest",
        "test_fifos_are_read_in_order",
        "test_links_folders_and_special_files",
        "test_recursion_sorts_by_path_bytes_and_passes_over_links_and_fifos",
        "test_version_1_is_kept_for_ever",
    ],
    "Windows has no /sys, /dev/fd, or Linux's mounts": [
        "test_a_default_rclone_mount",
        "test_a_file_whose_stated_size_is_wrong",
        "test_a_key_file_behind_a_descriptor_is_read_from_its_start",
        "test_a_mount_point_is_refused_before_the_work",
    ],
    "Windows has no modes, POSIX access control lists or extended attributes": [
        "test_in_place_keeps_extended_attributes",
        "test_replacing_gives_nobody_access",
        "test_replacing_keeps_the_permissions",
    ],
    "Windows has no resource limits, SIGPIPE or SIGTERM": [
        "test_a_closed_pipe_ends_the_work",
        "test_a_full_disk_a_kill_or_a_size_limit_leaves_the_old_manifest_whole",
        "test_a_wide_tree_is_listed_whole_and_in_order[8-12]",
        "test_an_interruption_leaves_nothing_even_if_it_ends_the_input[15]",
        "test_few_descriptors",
        "test_folders_are_all_listed_with_few_descriptors",
        "test_the_open_manifest_costs_the_listing_no_descriptor",
        "test_threads_that_lack_descriptors_take_turns",
    ],
    "it watches Linux's system calls or page cache": [
        "test_reads_follow_the_order_of_paths_and_offsets",
        "test_room_for_descriptors_is_made_before_any_thread",
        "test_the_disk_is_read_and_not_the_cache",
    ],
    "Wine cannot tell which file a Linux process has open": [
        "test_a_file_that_is_open_for_writing_waits",
        "test_a_list_written_into_its_folder_leaves_itself_out",
        "test_a_write_through_a_mapping_is_noticed",
        "test_an_input_is_replaced_only_if_all_of_it_is_read",
        "test_an_output_that_would_be_read_again_is_refused",
        "test_in_place_is_refused_if_it_would_lose_or_leak",
        "test_seal_and_sum_keep_the_key_apart_too",
        "test_the_key_file_is_never_the_output",
    ],
}
