;;; emacs.el --- Apply a quick-fix through eglot  -*- lexical-binding: t -*-

;; Waits for the findings, takes the first quick-fix for rootwrite and saves.

(require 'eglot)
(require 'flymake)

;; Emacs bundles neither go-mode nor the grammar that go-ts-mode needs.
(define-derived-mode go-mode prog-mode "Go")

(defun rootfix-await-finding (source)
  "Return the first diagnostic from SOURCE, once there is one."
  (let ((deadline (+ (float-time) 180)) found)
    (while (not found)
      (when (> (float-time) deadline)
        (error "No %s finding among %S" source
               (mapcar #'flymake-diagnostic-text (flymake-diagnostics))))
      (flymake-start)
      (accept-process-output nil 0.2)
      (setq found (seq-find (lambda (d) (string-prefix-p source (flymake-diagnostic-text d)))
                            (flymake-diagnostics))))
    found))

(defun rootfix-drive ()
  "Fix store.go in the current directory."
  (find-file "store.go")
  (go-mode)
  ;; `eglot-ensure' connects after the next command, and batch mode runs none.
  (run-hooks 'post-command-hook)
  (rootfix-await-finding "rootstrict")
  (let* ((finding (rootfix-await-finding "rootwrite"))
         (actions (eglot-code-actions (flymake-diagnostic-beg finding)
                                      (flymake-diagnostic-end finding)
                                      "quickfix")))
    (eglot-execute (eglot-current-server) (car actions)))
  (save-buffer))
