"""What `watch` does to the job's signals and to the files in its folder."""

import os
import signal
import subprocess
import sys
import unittest

from trees import PROFSIM, Tree

# The wake-up pipe gets a byte for each delivery, where Python's own handlers would run once for several.
COUNTS_SIGNALS = """
import os, signal, sys, time
ours, theirs = os.pipe()
os.set_blocking(theirs, False)
signal.set_wakeup_fd(theirs)
for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGINT):
    signal.signal(number, lambda *_: None)
if sys.argv[1:]:
    os.setsid()
signal.alarm(30)
time.sleep(0.1)
print(flush=True)
while True:
    print(os.read(ours, 1)[0], flush=True)
"""


class Watch(Tree):
    def received(self, sends, *arguments):
        words = [PROFSIM, "watch", "--quiet", "--", sys.executable, "-c", COUNTS_SIGNALS, *arguments]
        with subprocess.Popen(words, cwd=self.root, stdout=subprocess.PIPE, start_new_session=True) as job:
            job.stdout.readline()
            lines = []
            for send, number in sends:
                send(job.pid, number)
                lines.append(job.stdout.readline())
            # It is passed on after those before it, and ends the job.
            job.send_signal(signal.SIGALRM)
            return [int(line) for line in (*lines, *job.stdout)]

    def test_each_signal_reaches_the_job_once(self):
        # Two of one number that come close together may merge, with or without `watch`.
        for first, second in [(os.killpg, os.kill), (os.kill, os.killpg)] * 3:
            sends = [(first, signal.SIGTERM), (second, signal.SIGUSR1), (first, signal.SIGINT)]
            self.assertEqual(self.received(sends), [number for _, number in sends])

    def test_a_job_that_has_left_the_group_gets_the_groups_signal(self):
        self.assertEqual(self.received([(os.killpg, signal.SIGTERM)], "leave"), [signal.SIGTERM])

    def test_only_a_capture_is_replaced(self):
        for _ in range(2):
            self.profsim("watch", "--out", ".", "--", "true")
        self.write({"rank1.yaml": "port: 29501\n"})
        self.assertIn(
            "not a capture", self.profsim("watch", "--out", ".", "--", "touch", "ran", status=2).stderr
        )
        self.assertEqual(sorted(os.listdir(self.root)), ["rank0.yaml", "rank1.yaml"])


if __name__ == "__main__":
    unittest.main()
