add_subdirectory(picture)

if(REION_NN)
  reion_program(train_mlp SOURCES train_mlp.cpp LIBRARIES reion::nn)
endif()
