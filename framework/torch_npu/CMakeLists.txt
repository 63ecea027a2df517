add_library(cannery_aclnn SHARED ../aclnn/aclnn_call.cpp reaper.cpp ${CANNERY_GENERATED}/npu/operators.cpp)
set_target_properties(cannery_aclnn PROPERTIES UNITY_BUILD ON)
target_link_libraries(cannery_aclnn PRIVATE cannery_acl_headers cannery_calls Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS cannery_aclnn DESTINATION lib)

# launcher.cpp is compiled later, against the user's torch_npu (python/cannery/_npu/launcher.py).
install(FILES launcher.cpp reaper.h DESTINATION framework/torch_npu)
install(FILES ../aclnn/aclnn_call.h DESTINATION framework/aclnn)
install(DIRECTORY ../aclnn/include DESTINATION framework/aclnn)
