if(TARGET profsim)
  add_test(NAME Hosts.MatchWhatWasRecorded COMMAND profsim test ${CMAKE_CURRENT_SOURCE_DIR}/recorded.jsonl)
endif()
