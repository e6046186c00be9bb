if(TARGET profsim)
  file(GLOB recordings CONFIGURE_DEPENDS *.jsonl)
  add_test(NAME Hosts.MatchWhatWasRecorded COMMAND profsim test ${recordings})
endif()
